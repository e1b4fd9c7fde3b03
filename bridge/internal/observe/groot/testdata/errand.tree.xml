<root BTCPP_format="4">
    <BehaviorTree ID="Main" _fullpath="">
        <Sequence name="errand" _uid="1">
            <Script name="Script" _uid="2" code="laps := 0; speed := 0.5; far := 0.1; room := &apos;hall &amp; &lt;b&gt;&apos;; big := 70000"/>
            <Fallback name="Fallback" _uid="3">
                <AlwaysFailure name="never" _uid="4"/>
                <SubTree ID="Lap" _fullpath="first" _uid="5" limit="2" count="{laps}"/>
            </Fallback>
            <AlwaysSuccess name="AlwaysSuccess" _uid="12" _skipIf="laps &gt; 0"/>
            <Parallel name="Parallel" _uid="13" failure_count="1" success_count="1">
                <SubTree ID="Lap" _fullpath="Lap::14" _uid="14" limit="4" count="{laps}"/>
                <KeepRunningUntilFailure name="KeepRunningUntilFailure" _uid="21">
                    <AlwaysSuccess name="AlwaysSuccess" _uid="22"/>
                </KeepRunningUntilFailure>
            </Parallel>
            <Inverter name="Inverter" _uid="23">
                <ScriptCondition name="ScriptCondition" _uid="24" code="laps == 4" _onSuccess="done := true"/>
            </Inverter>
        </Sequence>
    </BehaviorTree>
    <BehaviorTree ID="Lap" _fullpath="first">
        <ForceSuccess name="ForceSuccess" _uid="6">
            <KeepRunningUntilFailure name="KeepRunningUntilFailure" _uid="7">
                <Sequence name="Sequence" _uid="8">
                    <Script name="Script" _uid="9" code="count += 1; own := -count"/>
                    <SubTree ID="Check" _fullpath="first/Check::10" _uid="10"/>
                </Sequence>
            </KeepRunningUntilFailure>
        </ForceSuccess>
    </BehaviorTree>
    <BehaviorTree ID="Check" _fullpath="first/Check::10">
        <ScriptCondition name="ScriptCondition" _uid="11" code="count &lt; limit"/>
    </BehaviorTree>
    <BehaviorTree ID="Lap" _fullpath="Lap::14">
        <ForceSuccess name="ForceSuccess" _uid="15">
            <KeepRunningUntilFailure name="KeepRunningUntilFailure" _uid="16">
                <Sequence name="Sequence" _uid="17">
                    <Script name="Script" _uid="18" code="count += 1; own := -count"/>
                    <SubTree ID="Check" _fullpath="Lap::14/Check::19" _uid="19"/>
                </Sequence>
            </KeepRunningUntilFailure>
        </ForceSuccess>
    </BehaviorTree>
    <BehaviorTree ID="Check" _fullpath="Lap::14/Check::19">
        <ScriptCondition name="ScriptCondition" _uid="20" code="count &lt; limit"/>
    </BehaviorTree>
</root>
